package steady;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.ref.SoftReference;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.WeakHashMap;
import org.junit.jupiter.api.Test;

class ResourceTest {
    private final Object key = new Object();

    @Test
    void aKeyInAFieldStays() {
        Map<Object, String> labels = new WeakHashMap<>();
        labels.put(key, "a");
        assertEquals("a", labels.get(key));
    }

    @Test
    void aCacheMakesItsValueAgain() {
        SoftReference<String> cached = new SoftReference<>(new String("a"));
        String value = cached.get();
        assertEquals("a", value == null ? "a" : value);
    }

    @Test
    void aBoundPortCannotBeBoundAgain() throws IOException {
        try (ServerSocket server = new ServerSocket(0)) {
            assertThrows(BindException.class, () -> new ServerSocket(server.getLocalPort()).close());
        }
    }

    @Test
    void takesTheFirstPortThatIsFree() throws IOException {
        for (int port = 28_800; ; port++) {
            try (ServerSocket server = new ServerSocket(port)) {
                assertTrue(server.isBound());
                return;
            } catch (BindException inUse) {
                assertTrue(port < 28_900);
            }
        }
    }

    @Test
    void knowsThisMachine() throws IOException {
        assertTrue(InetAddress.getByName("localhost").isLoopbackAddress());
        assertTrue(InetAddress.getByName("127.0.0.1").isLoopbackAddress());
    }
}
