package spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

@SpringJUnitConfig(Database.class)
class ClearanceTest {
  @Autowired JdbcTemplate jdbc;

  @Test
  void sellsEverything() {
    assertEquals(2, jdbc.update("delete from book"));
  }
}
