drop table shelf if exists;
create table shelf (title varchar(40));
insert into shelf values ('Emma'), ('Ulysses');
