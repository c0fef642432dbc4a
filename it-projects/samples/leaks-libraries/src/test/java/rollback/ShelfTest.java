package rollback;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

@SpringJUnitConfig
class ShelfTest {
  @Autowired JdbcTemplate jdbc;

  @Test
  void holdsTwoBooks() {
    assertEquals(2, jdbc.queryForObject("select count(*) from shelf", Integer.class));
  }

  @Test
  void sellsEverything() {
    assertEquals(2, jdbc.update("delete from shelf"));
  }

  @Configuration(proxyBeanMethods = false)
  static class Database {
    @Bean
    JdbcTemplate jdbc() {
      return new JdbcTemplate(
          new EmbeddedDatabaseBuilder().setName("shelf").addScript("shelf.sql").build());
    }

    @Bean
    DataSourceTransactionManager transactions(JdbcTemplate jdbc) {
      return new DataSourceTransactionManager(jdbc.getDataSource());
    }
  }
}
