package depot;

import jakarta.inject.Singleton;

@Singleton
public class Stock {
  public int crates = 3;
}
