package shielded;

import static org.junit.Assert.assertFalse;

import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.Verifier;

public class SaveTest {
  @ClassRule
  public static final Verifier noErrors =
      new Verifier() {
        @Override
        protected void verify() {
          assertFalse(Log.has("error"));
        }
      };

  @Test
  public void saves() {
    Log.add(System.getProperty("outcome", "saved"));
  }
}
