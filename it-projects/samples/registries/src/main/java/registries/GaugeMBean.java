package registries;

public interface GaugeMBean {
  int getValue();
}
