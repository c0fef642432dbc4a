module till {}
