package dev.flaky.compiler;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The build's own Kotlin compiler, called as its command line is. */
final class Kotlin {
  private static final String COMPILER = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler";
  private static final Pattern ERROR = Pattern.compile("(?:error|exception): (.*)");

  private final ClassLoader loader;

  Kotlin(List<String> jars) throws IOException {
    URL[] urls = new URL[jars.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new File(jars.get(i)).toURI().toURL();
    }
    loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
    // Otherwise it reads every jar anew for each job.
    System.setProperty("kotlin.environment.keepalive", "true");
  }

  /** Returns the errors. */
  List<String> compile(List<String> options, List<String> files) throws IOException {
    List<String> arguments = new ArrayList<>(options);
    arguments.addAll(files);
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    List<String> errors = new ArrayList<>();
    Object outcome;
    try (PrintStream messages = new PrintStream(said, true, "UTF-8")) {
      Class<?> compiler = loader.loadClass(COMPILER);
      outcome =
          compiler
              .getMethod("exec", PrintStream.class, String[].class)
              .invoke(
                  compiler.getConstructor().newInstance(),
                  messages,
                  arguments.toArray(new String[0]));
    } catch (ReflectiveOperationException | LinkageError broken) {
      errors.add("the Kotlin compiler does not start: " + broken);
      return errors;
    }
    if (!outcome.toString().equals("OK")) {
      for (Matcher error = ERROR.matcher(said.toString("UTF-8")); error.find(); ) {
        errors.add(error.group(1));
      }
      errors.add("the Kotlin compiler failed");
    }
    return errors;
  }
}
