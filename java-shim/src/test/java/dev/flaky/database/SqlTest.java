package dev.flaky.database;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class SqlTest {
  private static String tables(String text) {
    Sql sql = new Sql(text);
    return sql.writes + " " + sql.reads;
  }

  @Test
  void writesAndReadsAreToldApart() {
    assertEquals(
        "{a=ADDS} [b, c]", tables("INSERT INTO a (x) SELECT x FROM b JOIN c ON b.x = c.x"));
    assertEquals("{s.\"A b\"=CHANGES} []", tables("update s.\"A b\" set x = 1"));
    assertEquals(
        "{a=CHANGES} []", tables("insert into a values (1) on conflict (x) do update set x = 2"));
    assertEquals("{a=REPLACES, b=REPLACES} []", tables("truncate table a, b cascade"));
    assertEquals("{} [a, b]", tables("select * from a x, b as y for update"));
  }

  @Test
  void textsAndCommentsHoldNoStatements() {
    assertEquals("{} [a]", tables("/* delete from b */ select 'update c' from a -- insert into d"));
  }

  @Test
  void onlyAPlainQueryIsUnordered() {
    assertTrue(new Sql("select x from a where y = 'order by'").isUnordered());
    assertFalse(new Sql("select x from a ORDER\nBY x").isUnordered());
    assertFalse(
        new Sql("with gone as (delete from a returning x) select x from gone").isUnordered());
  }

  @Test
  void anInsertOfValuesWritesNoMoreRowsThanItLists() {
    assertEquals(2, new Sql("insert into a (x) values (f(1)), (2) returning id").mostRows());
    assertEquals(2, new Sql("insert into a values (1); insert into b values (2);").mostRows());
    assertTrue(new Sql("insert into a select * from (values (1)) x, b").mostRows() > Rows.MOST);
  }

  @Test
  void aSavepointKeepsTheTransactionOpen() {
    assertTrue(new Sql("ROLLBACK").endsTheTransaction);
    assertFalse(new Sql("rollback to savepoint a").endsTheTransaction);
  }

  @Test
  void aProcedureMayWriteAnywhere() {
    assertTrue(new Sql("{call tidy(?)}").isOpaque);
    assertFalse(new Sql("call next value for ids").isOpaque);
  }
}
