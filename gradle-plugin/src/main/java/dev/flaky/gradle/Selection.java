package dev.flaky.gradle;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.gradle.api.file.FileTree;
import org.gradle.api.tasks.testing.Test;

/** Which classes and methods a test task runs. */
final class Selection {
  /** Keeps each regular expression small enough to compile. */
  private static final int CLASSES_PER_PATTERN = 200;

  private final FileTree classes;
  private final FileTree candidates;
  private final List<String> nameIncludes;
  private final List<String> nameExcludes;

  Selection(Test test) {
    classes = test.getTestClassesDirs().getAsFileTree();
    candidates = test.getCandidateClassFiles();
    nameIncludes = new ArrayList<>(test.getFilter().getIncludePatterns());
    nameExcludes = new ArrayList<>(test.getFilter().getExcludePatterns());
  }

  Map<String, Object> resolve() {
    Map<String, Object> selection = new HashMap<>();
    selection.put("excludes", rejectedClasses());
    selection.put("name_includes", Collections.singletonList(nameIncludes));
    selection.put("name_excludes", nameExcludes);
    selection.put("leaves_members_to_their_class", true);
    return selection;
  }

  /** An include or exclude can be a closure, so Gradle applies them and we pass on the result. */
  private List<String> rejectedClasses() {
    Set<String> rejected = classFiles(classes);
    rejected.removeAll(classFiles(candidates));
    List<String> paths = new ArrayList<>(rejected);
    List<String> patterns = new ArrayList<>();
    for (int from = 0; from < paths.size(); from += CLASSES_PER_PATTERN) {
      List<String> some = paths.subList(from, Math.min(from + CLASSES_PER_PATTERN, paths.size()));
      patterns.add("%regex[" + String.join("|", some).replaceAll("[$.]", "\\\\$0") + "]");
    }
    return patterns;
  }

  private static Set<String> classFiles(FileTree tree) {
    Set<String> paths = new TreeSet<>();
    tree.visit(file -> paths.add(file.getPath()));
    paths.removeIf(path -> !path.endsWith(".class"));
    return paths;
  }
}
