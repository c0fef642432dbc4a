package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Transactional;

@Transactional
abstract class Shelf extends InTheShop {
  private final String code = getClass().getSimpleName();

  @BeforeEach
  void stock() {
    Book book = new Book();
    book.code = code;
    book.pence = 100;
    books.saveAndFlush(book);
  }

  @Test
  void isFound() {
    assertTrue(books.existsById(code));
  }

  @Test
  void keepsItsPrice() {
    assertEquals(100, books.findById(code).orElseThrow().pence);
  }

  @Test
  void isListed() {
    assertTrue(books.findAll().stream().anyMatch(book -> book.code.equals(code)));
  }

  @Test
  void isCounted() {
    assertTrue(books.count() > 1);
  }

  @Test
  void canBeRemoved() {
    books.deleteById(code);
    assertFalse(books.existsById(code));
  }

  @Test
  void canBeRepriced() {
    books.findById(code).orElseThrow().pence = 5;
    assertEquals(5, books.findById(code).orElseThrow().pence);
  }

  @Test
  void isSeenBySql() {
    assertEquals(1, count("book where code = '" + code + "'"));
  }

  @Test
  void canBeSold() {
    desk.sell(code);
    assertEquals(1, count("sale where code = '" + code + "'"));
  }

  @Test
  void isNotSoldYet() {
    assertEquals(0, count("sale where code = '" + code + "'"));
  }

  @Test
  void hasNoTwin() {
    assertFalse(books.existsById(code + "2"));
  }
}

class ArtTest extends Shelf {}

class CookeryTest extends Shelf {}

class DramaTest extends Shelf {}

class HistoryTest extends Shelf {}

class MusicTest extends Shelf {}

class NovelsTest extends Shelf {}

class PoetryTest extends Shelf {}

class ScienceTest extends Shelf {}

class TravelTest extends Shelf {}

class YouthTest extends Shelf {}
