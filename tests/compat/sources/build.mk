VPATH = $(SOURCES)
CC = gcc
CFLAGS = -O2

all: posix posix.o parallel.o vectors.o
