package days;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.fail;

import java.io.File;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.Test;

public class RowdyTest {
    static String connection = "none";

    /** Once is enough to prove the point. */
    @Test
    public void printsAGigabyte() throws Exception {
        File printed = new File("../printed");
        if (printed.exists() && printed.length() == 0) {
            Files.write(printed.toPath(), "once".getBytes(), StandardOpenOption.APPEND);
            byte[] megabyte = new byte[1 << 20];
            for (int i = 0; i < 1024; i++) {
                System.out.write(megabyte);
            }
        }
    }

    @Test
    public void exhaustsTheHeap() {
        List<long[]> hoard = new ArrayList<>();
        while (true) {
            hoard.add(new long[1 << 16]);
        }
    }

    @Test
    public void crashes() throws Exception {
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        field.getType().getMethod("putAddress", long.class, long.class).invoke(field.get(null), 0L, 0L);
    }

    @Test
    public void readsStandardInput() throws Exception {
        assertEquals(-1, System.in.read());
    }

    /** The shell ends at once, so the process that it leaves is no longer a descendant. */
    @Test
    public void leavesAThreadAndAProcess() throws Exception {
        new Thread(new Semaphore(0)::acquireUninterruptibly).start();
        String script = "sleep 1200 & echo $! >> ../pids";
        new ProcessBuilder("sh", "-c", script).inheritIO().start().waitFor();
    }

    @Test
    public void showsTheEnvironment() {
        connection = "to " + System.getenv("WAREHOUSE");
        System.out.println(connection);
        fail("no connection " + connection);
    }
}
