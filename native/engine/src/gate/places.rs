//! Where a test is in the sources, for a finding whose cause has no line.

use itertools::Itertools;

use crate::build::class_and_method;
use crate::git;
use crate::report::Finding;
use crate::request::Request;

/// The file, from the root of the repository, and the line at which the test failed or else is declared.
pub fn of_test(request: &Request, finding: &Finding) -> Option<(String, u32)> {
    let (class, method) = class_and_method(&finding.id);
    let stem = class.split('$').next()?.replace('.', "/");
    let files = request.compiler.test_source_roots.iter().cartesian_product(["java", "kt", "groovy", "scala"]);
    let path = files.map(|(root, ending)| root.join(format!("{stem}.{ending}"))).find(|path| path.is_file())?;
    let failed = finding.failure.site.rsplit_once(':').filter(|(file, _)| path.ends_with(file));
    let declared = || {
        let text = String::from_utf8_lossy(&std::fs::read(&path).ok()?).replace(['`', '"'], "");
        Some(text.lines().position(|line| line.contains(&format!(" {method}(")))? as u32 + 1)
    };
    let line = failed.and_then(|(_, line)| line.parse().ok()).or_else(declared).unwrap_or(1);
    Some((path.strip_prefix(git::repository(&request.module.root_dir)).ok()?.to_string_lossy().into(), line))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::tests::finding;
    use crate::report::Verdict;

    #[test]
    fn a_test_is_at_the_line_that_failed_or_else_at_its_declaration() {
        let dir = tempfile::tempdir().unwrap();
        git::testing::write(dir.path(), &[("src/shop/DiceTest.kt", "class DiceTest {\n  fun `is fair`() {\n")]);
        let mut request = Request::default();
        (request.module.root_dir, request.compiler.test_source_roots) =
            (dir.path().into(), vec![dir.path().join("src")]);
        let mut finding = finding("shop.DiceTest#is fair", Verdict::Nondeterministic, &[]);
        let line = |finding: &Finding| of_test(&request, finding).unwrap().1;
        finding.failure.site = "Dice.kt:9".into();
        assert_eq!(line(&finding), 2);
        finding.failure.site = "DiceTest.kt:3".into();
        assert_eq!(line(&finding), 3);
        assert_eq!(of_test(&request, &finding).unwrap().0.replace('\\', "/"), "src/shop/DiceTest.kt");
    }
}
