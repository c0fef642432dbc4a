package waits;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

public class Printer {
    private final Queue<String> tray = new ConcurrentLinkedQueue<>();
    private final Queue<String> scans = new ConcurrentLinkedQueue<>();

    public void print(final String page) {
        new Thread() {
            @Override
            public void run() {
                tray.add(page);
            }
        }.start();
    }

    public int printed() {
        return tray.size();
    }

    public void scan(final String page) {
        new Thread() {
            @Override
            public void run() {
                scans.add(page);
            }
        }.start();
    }

    /** Named like a getter, though it takes the scan away. */
    public String getScan() {
        return scans.poll();
    }

    public void warmUp(Runnable whenWarm) {
        new Thread(whenWarm).start();
    }
}
