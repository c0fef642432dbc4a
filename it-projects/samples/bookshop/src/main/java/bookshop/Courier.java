package bookshop;

public interface Courier {
  boolean isOnStrike();
}
