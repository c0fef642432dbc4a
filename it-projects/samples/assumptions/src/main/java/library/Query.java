package library;

import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;

public class Query {
    private final Map<String, String> terms = new HashMap<>();

    public Query where(String field, String value) {
        terms.put(field, value);
        return this;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner("&");
        terms.forEach((field, value) -> text.add(field + "=" + value));
        return text.toString();
    }
}
