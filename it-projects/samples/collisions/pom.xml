<?xml version="1.0" encoding="UTF-8"?>
<!-- Tests that are sound in sequence, and collide when Jupiter runs them at the same time. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>samples</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
  </parent>
  <artifactId>collisions</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-core</artifactId>
      <version>4.11.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
