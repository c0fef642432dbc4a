package hotel;

public interface Rates {
    int ofTheNight();
}
