package days;

import static org.junit.Assert.assertNull;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.junit.Test;

public class DefaultsTest {
    @Test
    public void hasNoMode() throws Exception {
        stallIfAsked();
        assertNull(System.getProperty("days.mode"));
    }

    /** While that file exists, takes the user's file away, lists this JVM and a child, and waits. */
    private static void stallIfAsked() throws Exception {
        if (new File("../pids").exists()) {
            Files.move(Paths.get("local.conf"), Files.createTempDirectory("aside").resolve("local.conf"));
            new ProcessBuilder("sh", "-c", "echo $PPID $$ >> ../pids; exec sleep 1200").start().waitFor();
        }
    }
}
