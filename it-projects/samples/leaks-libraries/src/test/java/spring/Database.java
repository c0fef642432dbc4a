package spring;

import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;

class Database {
  @Bean
  JdbcTemplate jdbc() {
    return new JdbcTemplate(new EmbeddedDatabaseBuilder().addScript("books.sql").build());
  }
}
