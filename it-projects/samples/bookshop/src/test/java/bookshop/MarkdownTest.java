package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.CacheManager;
import org.springframework.transaction.annotation.Transactional;

class MarkdownTest extends InTheShop {
  @Autowired CacheManager caches;

  @Test
  @Transactional
  void showsTheLowerPrice() {
    books.findById("ATLAS").orElseThrow().pence = 450;
    caches.getCache("prices").evict("ATLAS");
    assertEquals(450, desk.price("ATLAS"));
  }
}
