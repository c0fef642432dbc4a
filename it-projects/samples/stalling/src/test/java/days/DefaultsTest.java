package days;

import static org.junit.Assert.assertNull;

import java.io.File;
import org.junit.Test;

public class DefaultsTest {
    @Test
    public void hasNoMode() throws Exception {
        stallIfAsked();
        assertNull(System.getProperty("days.mode"));
    }

    /** While that file exists, adds the ids of this JVM and of a child to it, and waits. */
    private static void stallIfAsked() throws Exception {
        if (new File("../pids").exists()) {
            new ProcessBuilder("sh", "-c", "echo $PPID $$ >> ../pids; exec sleep 1200").start().waitFor();
        }
    }
}
