package registry;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.timer.Timer;

/** Takes a name in a registry of the JDK, which the probe does not see. */
final class Gauge {
  private Gauge() {}

  static ObjectName publish() throws JMException {
    ObjectName name = new ObjectName("registry:type=Gauge");
    return ManagementFactory.getPlatformMBeanServer().registerMBean(new Timer(), name).getObjectName();
  }
}
