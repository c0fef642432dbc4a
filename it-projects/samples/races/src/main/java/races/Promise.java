package races;

public class Promise {
    private volatile boolean isKept;
    private String value;

    public void keep(String given) {
        isKept = true;
        synchronized (this) {
            value = given;
            notifyAll();
        }
    }

    public String await() throws InterruptedException {
        if (!isKept) {
            synchronized (this) {
                while (!isKept) {
                    wait();
                }
            }
        }
        synchronized (this) {
            return value;
        }
    }
}
