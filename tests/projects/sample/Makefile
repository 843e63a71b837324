NVCC ?= nvcc
FLAGS = -O2 -arch=sm_80 -Xcompiler -fPIC

%.o: %.cu
	$(NVCC) $(FLAGS) -dc $< -o $@

libtwice.a: twice.o
	ar rcs $@ $^

linked_by_nvcc: scale_test.cpp scale.o libtwice.a
	$(NVCC) $(FLAGS) scale_test.cpp scale.o -L. -ltwice -lcublas -o $@

linked_by_host: scale_test.cpp scale.o libtwice.a
	$(NVCC) $(FLAGS) -dlink scale.o libtwice.a -o device.o
	$(CXX) -I$(CUDA_HOME)/include $^ device.o -L$(CUDA_HOME)/lib64 -lcublas -lcudart -o $@
