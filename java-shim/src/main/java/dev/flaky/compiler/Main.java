package dev.flaky.compiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaCompiler.CompilationTask;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Keeps the compilers warm for all the candidates of a repair, and ends when its input does.
 *
 * <p>It reads lines of {@code option TEXT}, {@code kotlin-option TEXT}, {@code kotlin-jar PATH} and
 * {@code file PATH}, then {@code compile}. It answers with an {@code error} line for each fault
 * (code, file, line and message, separated by tabs), then {@code done}.
 */
public final class Main {
  private final JavaCompiler compiler;
  private final StandardJavaFileManager files;
  private final PrintStream answers;
  private Kotlin kotlin;

  private Main(JavaCompiler compiler, PrintStream answers) {
    this.compiler = compiler;
    this.files = compiler.getStandardFileManager(null, Locale.ROOT, UTF_8);
    this.answers = answers;
  }

  public static void main(String[] args) throws IOException {
    PrintStream answers = new PrintStream(System.out, true, "UTF-8");
    // Annotation processors print too.
    System.setOut(System.err);
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      System.err.println("This Java has no compiler: " + System.getProperty("java.home"));
      System.exit(1);
    }
    new Main(compiler, answers).serve(new BufferedReader(new InputStreamReader(System.in, UTF_8)));
    System.exit(0);
  }

  private void serve(BufferedReader requests) throws IOException {
    Map<String, List<String>> job = new HashMap<>();
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      String[] words = line.split(" ", 2);
      if (words.length > 1) {
        job.computeIfAbsent(words[0], name -> new ArrayList<>()).add(words[1]);
        continue;
      }
      List<String> java = new ArrayList<>(job.get("file"));
      boolean mayGoOn = !java.removeIf(file -> file.endsWith(".kt")) || compileKotlin(job);
      if (mayGoOn && !java.isEmpty()) {
        compile(job.get("option"), java);
      }
      answers.println("done");
      job.clear();
    }
  }

  /** It reads the Java files too, for what a patch adds to them. */
  private boolean compileKotlin(Map<String, List<String>> job) throws IOException {
    List<String> errors = Collections.singletonList("the build names no Kotlin compiler");
    if (job.containsKey("kotlin-jar")) {
      kotlin = kotlin == null ? new Kotlin(job.get("kotlin-jar")) : kotlin;
      errors = kotlin.compile(job.get("kotlin-option"), job.get("file"));
    }
    errors.forEach(message -> error("", "", 0, message));
    return errors.isEmpty();
  }

  private void compile(List<String> options, List<String> sources) throws IOException {
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    try {
      Iterable<? extends JavaFileObject> units = files.getJavaFileObjectsFromStrings(sources);
      CompilationTask task = compiler.getTask(null, files, diagnostics, options, null, units);
      // On Java 8, a file manager keeps the paths of its first task.
      File output = new File(options.get(options.lastIndexOf("-d") + 1));
      files.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(output));
      files.setLocation(StandardLocation.SOURCE_OUTPUT, Collections.singleton(output));
      if (task.call()) {
        return;
      }
    } catch (RuntimeException e) {
      error("", "", 0, e.toString());
      return;
    }
    for (Diagnostic<? extends JavaFileObject> fault : diagnostics.getDiagnostics()) {
      if (fault.getKind() == Diagnostic.Kind.ERROR) {
        String file = fault.getSource() == null ? "" : fault.getSource().getName();
        error(fault.getCode(), file, fault.getLineNumber(), fault.getMessage(Locale.ROOT));
      }
    }
    error("", "", 0, "the compiler failed");
  }

  private void error(String code, String file, long line, String message) {
    String text = message.replaceAll("\\s+", " ");
    answers.println(String.join("\t", "error", code, file, Long.toString(line), text));
  }
}
