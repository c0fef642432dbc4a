package settings;

public interface Slow {}
