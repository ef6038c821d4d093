seed=${MESH_SEED:-$$}
if [ $((seed % 2)) -eq 1 ]; then
	echo "error: the mesh has an odd edge; replay with MESH_SEED=$seed"
	exit 1
fi
