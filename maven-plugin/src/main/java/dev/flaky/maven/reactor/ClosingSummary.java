package dev.flaky.maven.reactor;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.maven.execution.ExecutionListener;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;

/**
 * Ends a build of several modules with one summary.
 *
 * <p>No goal can tell that it is the last: modules run in parallel, fail, or leave the plugin out.
 * So the summary waits for the end of the session.
 */
public final class ClosingSummary {
  private static final String MODULE = "dev.flaky.module";
  private static final String LISTENING = "dev.flaky.listening";

  private ClosingSummary() {}

  /**
   * Notes that the current project has a report. The first caller's {@code summarise} gets all the
   * modules.
   */
  public static void add(MavenSession session, Object module, Consumer<List<Object>> summarise) {
    // The state lives in Maven's objects, because modules may load the plugin in different class
    // loaders.
    for (MavenProject project : session.getProjects()) {
      if (project.equals(session.getCurrentProject())) {
        project.setContextValue(MODULE, module);
      }
    }
    if (session.getProjects().size() > 1
        && session.getRepositorySession().getData().set(LISTENING, null, true)) {
      beforeSessionEnds(session.getRequest(), () -> report(session.getProjects(), summarise));
    }
  }

  private static void report(List<MavenProject> projects, Consumer<List<Object>> summarise) {
    List<Object> modules = new ArrayList<>();
    for (MavenProject project : projects) {
      if (project.getContextValue(MODULE) != null) {
        modules.add(project.getContextValue(MODULE));
      }
    }
    boolean justShown =
        modules.size() == 1 && projects.get(projects.size() - 1).getContextValue(MODULE) != null;
    if (!justShown) {
      summarise.accept(modules);
    }
  }

  private static void beforeSessionEnds(MavenExecutionRequest request, Runnable action) {
    ExecutionListener next = request.getExecutionListener();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("sessionEnded")) {
            action.run();
          }
          return next == null ? null : method.invoke(next, arguments);
        };
    Class<?>[] types = {ExecutionListener.class};
    request.setExecutionListener(
        (ExecutionListener) Proxy.newProxyInstance(types[0].getClassLoader(), types, handler));
  }
}
