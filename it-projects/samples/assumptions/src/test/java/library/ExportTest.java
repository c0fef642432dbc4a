package library;

import static org.junit.Assert.assertEquals;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.Test;

public class ExportTest {
    static class Row {
        String author;
        String title;
    }

    @Test
    public void writesAHeaderOfTaggedColumns() {
        Set<String> tags = new HashSet<>();
        Collections.addAll(tags, "a", "b");
        List<String> columns = new ArrayList<>(tags);
        for (Field field : Row.class.getDeclaredFields()) {
            columns.add(field.getName());
        }
        assertEquals("a,b,author,title", String.join(",", columns));
    }
}
