package bookshop;

import static org.mockito.Mockito.mock;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootTest(classes = {Shop.class, InTheShop.Fakes.class})
abstract class InTheShop {
  @Autowired BookRepository books;
  @Autowired Desk desk;
  @Autowired JdbcTemplate jdbc;

  int count(String table) {
    return jdbc.queryForObject("select count(*) from " + table, Integer.class);
  }

  @TestConfiguration
  static class Fakes {
    @Bean
    Courier courier() {
      return mock(Courier.class);
    }
  }
}
