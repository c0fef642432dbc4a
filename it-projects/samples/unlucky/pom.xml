<?xml version="1.0" encoding="UTF-8"?>
<!-- Tests that fail at some time, for some draw, or with a collection, a port in use or no network. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>samples</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
  </parent>
  <artifactId>unlucky</artifactId>

  <properties>
    <argLine>-Djdk.net.hosts.file=hosts</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
    </dependency>
  </dependencies>
</project>
