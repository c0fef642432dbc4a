package bench;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Work for the sound tests. Nearly all of them change its counter and its cache, and none minds.
 */
public final class Primes {
  private static final Map<Integer, Long> CACHE = new HashMap<>();
  private static long calls;

  private Primes() {}

  public static long below(int limit) {
    calls++;
    return CACHE.computeIfAbsent(
        limit, end -> IntStream.range(2, end).filter(Primes::isPrime).count());
  }

  private static boolean isPrime(int number) {
    return IntStream.rangeClosed(2, (int) Math.sqrt(number)).noneMatch(d -> number % d == 0);
  }
}
