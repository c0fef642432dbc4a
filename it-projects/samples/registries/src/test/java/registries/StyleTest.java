package registries;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.apache.commons.lang3.builder.ToStringBuilder;
import org.apache.commons.lang3.builder.ToStringStyle;
import org.junit.jupiter.api.Test;

class StyleTest {
  @Test
  void leaks() {
    ToStringBuilder.setDefaultStyle(ToStringStyle.SIMPLE_STYLE);
  }
}

class BeforeStyleTest {
  @Test
  void minds() {
    assertTrue(new ToStringBuilder("it").toString().contains("String"));
  }
}
