package registries;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

public class Gauge implements GaugeMBean, AutoCloseable {
  private final ObjectName name = new ObjectName("shop:type=Gauge");

  public Gauge() throws JMException {
    ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
  }

  @Override
  public int getValue() {
    return 1;
  }

  @Override
  public void close() throws JMException {
    ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
  }
}
