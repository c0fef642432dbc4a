package bakery;

import static org.junit.jupiter.api.Assertions.assertFalse;

import io.cucumber.java.en.Then;
import io.cucumber.java.en.When;

public class Steps {
  private static boolean hot;

  @When("the baker heats the oven")
  public void heat() {
    hot = true;
  }

  @Then("the oven is cold")
  public void isCold() {
    assertFalse(hot);
  }
}
