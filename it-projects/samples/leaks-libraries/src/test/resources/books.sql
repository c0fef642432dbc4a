drop table book if exists;
create table book (title varchar(40));
insert into book values ('Emma'), ('Ulysses');
