package registry;

import static org.junit.Assert.assertEquals;

import java.lang.management.ManagementFactory;
import org.junit.Test;

public class GaugeTest {
  @Test
  public void isWithdrawn() throws Exception {
    ManagementFactory.getPlatformMBeanServer().unregisterMBean(Gauge.publish());
  }

  @Test
  public void staysPublished() throws Exception {
    assertEquals("registry", Gauge.publish().getDomain());
  }
}
