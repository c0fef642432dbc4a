package dev.flaky.shim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.File;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The request's encoding. */
class JsonTest {
  @Test
  void writesEveryKindOfValueAndLeavesOutNulls() {
    Map<String, Object> value = new LinkedHashMap<>();
    value.put("absent", null);
    value.put("list", Arrays.asList(1, true, new String[] {"x"}));
    value.put("paths", Arrays.asList(Paths.get("a"), new File("b")));
    assertEquals("{\"list\":[1,true,[\"x\"]],\"paths\":[\"a\",\"b\"]}", Json.write(value));
  }

  @Test
  void escapesQuotesAndControlCharacters() {
    assertEquals("\"\\\"é\\\\\\u000a\\u0000\"", Json.write("\"é\\\n\0"));
  }

  @Test
  void refusesWhatItCannotWrite() {
    assertThrows(IllegalArgumentException.class, () -> Json.write(new Object()));
  }
}
