package races;

public class Gate {
    private final Object signal = new Object();
    private volatile boolean open;

    public void pass() throws InterruptedException {
        if (!open) {
            synchronized (signal) {
                signal.wait();
            }
        }
    }

    public void open() {
        open = true;
        synchronized (signal) {
            signal.notifyAll();
        }
    }
}
