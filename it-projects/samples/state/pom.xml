<?xml version="1.0" encoding="UTF-8"?>
<!-- One leak of each kind of state in memory, each with a victim, among caches and counters that harm nobody. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>samples</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
  </parent>
  <artifactId>state</artifactId>

  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-inline</artifactId>
      <version>4.11.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
