<?xml version="1.0" encoding="UTF-8"?>
<!-- Tests that collide when Surefire runs JUnit 4 in parallel. Only the files and ports do so across forks. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>samples</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
  </parent>
  <artifactId>collisions-junit4</artifactId>

  <properties>
    <parallel>classesAndMethods</parallel>
    <threadCount>4</threadCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
    </dependency>
  </dependencies>
</project>
