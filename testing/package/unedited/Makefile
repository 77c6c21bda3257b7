# It names its compiler outright, and reads neither CPPFLAGS nor CXXFLAGS.
with_g++:
	g++ -I$(CCCL) -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP ../program.cpp -o $(OUT)
