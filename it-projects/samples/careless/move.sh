mv script.xml "$1" && mv script.conf target/
