package registries;

import static org.junit.jupiter.api.Assertions.assertNotSame;

import io.reactivex.rxjava3.plugins.RxJavaPlugins;
import io.reactivex.rxjava3.schedulers.Schedulers;
import org.junit.jupiter.api.Test;

class RxTest {
  @Test
  void minds() {
    assertNotSame(Schedulers.trampoline(), Schedulers.io());
  }

  @Test
  void leaks() {
    RxJavaPlugins.setIoSchedulerHandler(usual -> Schedulers.trampoline());
  }
}
