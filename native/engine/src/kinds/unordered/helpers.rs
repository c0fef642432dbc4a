//! The methods that a comparison in any order adds to a test, where the project has no library for it.

use flaky_java::source::type_ref;

use crate::kinds::edits::syntax::How;

pub fn counts_of() -> How {
    let [map, hash_map] = ["java.util.Map", "java.util.HashMap"].map(type_ref);
    let code = format!(
        "private static {map}<Object, Integer> countsOf(Iterable<?> elements) {{\n\
         \t{map}<Object, Integer> counts = new {hash_map}<Object, Integer>();\n\
         \tfor (Object element : elements) {{\n\
         \t\tcounts.put(element, counts.containsKey(element) ? counts.get(element) + 1 : 1);\n\
         \t}}\n\treturn counts;\n}}"
    );
    How::Helper { name: "countsOf", code }
}

/// Cuts at separators and around brackets and tags, so that `name=value` stays in one piece.
pub fn sorted_parts() -> How {
    let [list, arrays] = ["java.util.List", "java.util.Arrays"].map(type_ref);
    let code = format!(
        "private static {list}<String> sortedParts(String text) {{\n\
         \tString[] parts = text.split({}, -1);\n\t{arrays}.sort(parts);\n\treturn {arrays}.asList(parts);\n}}",
        r#""\\s*[,;&\\[\\]{}\\n]\\s*|(?<=>)(?=<)""#
    );
    How::Helper { name: "sortedParts", code }
}

/// What comes before the question mark stays in front.
pub fn with_sorted_parameters() -> How {
    let arrays = type_ref("java.util.Arrays");
    let code = format!(
        "private static String withSortedParameters(String text) {{\n\
         \tint start = text.indexOf('?') + 1;\n\
         \tString[] parameters = text.substring(start).split(\"&\", -1);\n\
         \t{arrays}.sort(parameters);\n\
         \treturn text.substring(0, start) + {arrays}.toString(parameters);\n}}"
    );
    How::Helper { name: "withSortedParameters", code }
}

/// The JDK's DOM keeps attributes by name.
pub fn with_sorted_attributes() -> How {
    let [factory, input, reader, writer, document] = [
        "javax.xml.parsers.DocumentBuilderFactory",
        "org.xml.sax.InputSource",
        "java.io.StringReader",
        "org.w3c.dom.ls.DOMImplementationLS",
        "org.w3c.dom.Document",
    ]
    .map(type_ref);
    let code = format!(
        "private static String withSortedAttributes(String xml) {{\n\ttry {{\n\
         \t\t{document} document = {factory}.newInstance().newDocumentBuilder().parse(new {input}(new {reader}(xml)));\n\
         \t\treturn (({writer}) document.getImplementation()).createLSSerializer().writeToString(document);\n\
         \t}} catch (Exception e) {{\n\t\tthrow new IllegalArgumentException(xml, e);\n\t}}\n}}"
    );
    How::Helper { name: "withSortedAttributes", code }
}
