create table if not exists room as select * from (values (101), (102)) as seed(number);
