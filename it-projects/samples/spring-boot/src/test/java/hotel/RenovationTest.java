package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;

/** Its property gives it a context of its own, but not a database. */
@SpringBootTest(properties = "hotel.season=winter")
class RenovationTest {
    @Autowired
    private JdbcTemplate database;

    @Test
    void closesARoom() {
        assertEquals(1, database.update("delete from room where number = 102"));
    }
}
