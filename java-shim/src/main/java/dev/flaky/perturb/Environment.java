package dev.flaky.perturb;

import java.nio.charset.Charset;
import java.util.Locale;
import java.util.TimeZone;

/**
 * Shows another default zone, locale or charset to the chosen lines only, to find the one that
 * matters. The JDK calls it from its first moments, so it has no static initialiser.
 */
public final class Environment extends Perturbation {
  private static Environment active;

  private final TimeZone homeZone = TimeZone.getDefault();
  private final Locale homeLocale = Locale.getDefault();

  /** Each is null unless the plan changes it. */
  private final TimeZone zone;

  private final Locale locale;
  private final Charset charset;

  private Environment(Plan plan) {
    super(plan);
    zone = plan.get("zone").isEmpty() ? null : TimeZone.getTimeZone(plan.get("zone"));
    locale = plan.get("locale").isEmpty() ? null : Locale.forLanguageTag(plan.get("locale"));
    charset = plan.get("charset").isEmpty() ? null : Charset.forName(plan.get("charset"));
  }

  static Perturbation start(Plan plan) {
    active = new Environment(plan);
    return active;
  }

  /** A test that saves and restores a default would otherwise make the false one real. */
  @Override
  void reset(String name) {
    if (TimeZone.getDefault().equals(zone)) {
      TimeZone.setDefault(homeZone);
    }
    if (Locale.getDefault().equals(locale)) {
      Locale.setDefault(homeLocale);
    }
  }

  public static TimeZone zone(TimeZone real) {
    Environment self = active;
    boolean wanted = self != null && self.zone != null && real.equals(self.homeZone);
    return wanted && self.misleads("zone", real.getID()) ? self.zone : real;
  }

  public static Locale locale(Locale real) {
    Environment self = active;
    boolean wanted = self != null && self.locale != null && real.equals(self.homeLocale);
    return wanted && self.misleads("locale", real.toLanguageTag()) ? self.locale : real;
  }

  public static Charset charset(Charset real) {
    Environment self = active;
    boolean wanted = self != null && self.charset != null;
    return wanted && self.misleads("charset", real.name()) ? self.charset : real;
  }

  private boolean misleads(String what, String real) {
    if (!callers.enter()) {
      return false;
    }
    try {
      if (callers.client() == null) {
        return false;
      }
      Throwable origin = new Throwable();
      String site = Callers.site(origin);
      trace.add(what, site, real, origin);
      return plan.covers(site);
    } finally {
      callers.leave();
    }
  }
}
