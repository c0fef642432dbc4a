package races;

public class Account {
    private int balance = 10;

    public synchronized void pay(Account other) {
        balance--;
        other.receive();
    }

    private synchronized void receive() {
        balance++;
    }

    public synchronized int balance() {
        return balance;
    }
}
