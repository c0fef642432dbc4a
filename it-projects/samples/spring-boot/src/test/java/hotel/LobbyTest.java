package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootTest
class LobbyTest {
    @Autowired
    private JdbcTemplate database;

    @Test
    void startsAtRoom101() {
        assertEquals(101, database.queryForObject("select min(number) from room", Integer.class));
    }
}
