package unlucky;

import java.util.List;
import java.util.SplittableRandom;

class Fields {
    static int count(String line) {
        return line.split(";", -1).length;
    }

    static String pick(List<String> names) {
        return names.get(new SplittableRandom().nextInt(names.size() * 20 + 1) / 20);
    }
}
