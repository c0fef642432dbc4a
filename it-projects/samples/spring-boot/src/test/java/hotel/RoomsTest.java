package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootTest
class RoomsTest {
    @Autowired
    private JdbcTemplate database;

    @Test
    void hasTwoRooms() {
        assertEquals(2, database.queryForObject("select count(*) from room", Integer.class));
    }
}
