package bookshop;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class WritingTest extends InTheShop {
  @Autowired ReviewRepository reviews;

  @Test
  void savesAReviewInTheBackground() {
    CompletableFuture.runAsync(() -> reviews.save(new Review())).join();
    assertTrue(reviews.count() > 0);
  }
}
