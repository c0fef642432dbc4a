<?xml version="1.0" encoding="UTF-8"?>
<!-- Tests that are hard on the JVM and on whoever runs them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>samples</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
  </parent>
  <artifactId>rowdy</artifactId>

  <properties>
    <argLine>-Xmx32m -XX:+HeapDumpOnOutOfMemoryError</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
    </dependency>
  </dependencies>
</project>
