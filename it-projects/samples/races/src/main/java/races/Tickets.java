package races;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

public class Tickets {
    private final Map<String, String> holders = new ConcurrentHashMap<>();
    private int sold;

    public boolean reserve(String seat, String person) {
        if (holders.containsKey(seat)) {
            return false;
        }
        holders.put(seat, person);
        return true;
    }

    public void sell() {
        sold++;
    }

    public int sold() {
        return sold;
    }
}
